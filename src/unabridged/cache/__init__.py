"""What was read once, kept on disk for windows, outlines and searches.

folder    private files, replaced atomically and evicted by last use
entry     the files of one document, and the key that names them
codec     the model as JSON, in records with a checksum
pack      every block of a document, in batches that a window can seek among
"""
