"""Formats that hold other formats: zip, OPC packages, XML, and encoded text."""
