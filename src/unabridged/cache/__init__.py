"""What was read once, kept on disk for windows, outlines and searches.

folder    private files, replaced atomically and evicted by last use
entry     the files of one document, and the key that names them
records   values with a checksum, one after another in a file
codec     the model as JSON
pack      every block of a document, in batches that a window can seek among
"""
