"""`dql audit`: the selectors in a scraper's source, judged on pages."""
