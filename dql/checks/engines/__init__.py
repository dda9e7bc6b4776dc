"""Where the browser's tree and lxml's give different matches, and why."""
