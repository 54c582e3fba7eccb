"""Tables as people type them and programs export them: in text files and in sheets."""
