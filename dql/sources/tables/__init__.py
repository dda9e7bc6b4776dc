"""PAGES(…): a document for each row of a table."""
