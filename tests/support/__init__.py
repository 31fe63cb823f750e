"""What the tests share: the harness, the sample project, and builders."""
