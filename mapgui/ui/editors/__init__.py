"""The sidebar: editors that turn what the user does into edits of the document."""
