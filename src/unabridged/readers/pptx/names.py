"""The namespace of PresentationML."""

P = "{http://schemas.openxmlformats.org/presentationml/2006/main}"
