"""The packaged generators, and the contract that every generator keeps."""
