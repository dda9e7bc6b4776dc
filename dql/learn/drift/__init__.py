"""What has become of a selector on new pages: whether it still works, and if not, why and what to write."""
