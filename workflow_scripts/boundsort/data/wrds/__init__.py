"""Tables from WRDS, kept in the downloads folder and read as files are."""
