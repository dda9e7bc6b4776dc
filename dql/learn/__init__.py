"""What a corpus can tell by itself: selectors from examples, templates, hypotheses and drift."""
