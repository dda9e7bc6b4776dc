"""Whether an element that a selector no longer finds is optional, has moved, or is lost."""
