"""What every layer uses: text for messages, the cache folder, credentials and interruption."""
