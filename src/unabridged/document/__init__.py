"""An open document: what joins a reader's blocks to the ledger, the cache and the renderers.

document     `Document` and `Part`, which callers hold, and `open_document`
session      the state and the work behind them, and the interface for the other layers
cached       the session that answers from the cache on disk where it can
opening      from a path to a file whose kind and reader are known
attachment   unpacks an attached file
nesting      an attachment's place among its parents, and the budget that they share
guard        turns any failure into one of our errors
pictures     a page or a picture as an image
"""
