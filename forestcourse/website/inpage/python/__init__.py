"""The Python that runs in the reader's browser, where there is only NumPy."""
