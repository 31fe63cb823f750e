"""A change as git sees it: the files now against the files at its base."""
