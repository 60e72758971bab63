"""Python in the page: editors, checks and progress. See docs/in-the-page.md."""
