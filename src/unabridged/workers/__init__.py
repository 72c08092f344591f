"""Confined child processes that read documents, so that a crash, a hang or an exploit costs one call.

pool      the host's side: starts workers, lends them out, and replaces those that fail
slots     which calls may hold a worker, so that quick ones do not wait behind slow ones
background  lets a file be read into the cache after its call's deadline
child     the worker's side: confines itself, then runs the tasks that it is sent
channel   the messages between the two, and a call's typed replies
files     passes a file's bytes to a worker
sandbox   what a worker may read and write, and Landlock, which enforces it
system    process groups, memory caps and scratch folders
pages     `read --jobs`: a PDF's pages, read ahead in a pool
"""
