"""Views: classes that say what data a page holds."""
