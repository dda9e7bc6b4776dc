"""Selector matching: native where the tree can be trusted, a set at a time elsewhere."""
