"""Files at URLs, through fsspec. `urls` is cheap to import; `transfer` lists and downloads."""
