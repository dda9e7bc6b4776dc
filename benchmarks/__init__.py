"""Commands that measure DQL beside its peers. See docs/performance.md."""
