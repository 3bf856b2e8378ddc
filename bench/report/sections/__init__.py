"""What each part of the page says, from a board. The templates only lay it out."""
