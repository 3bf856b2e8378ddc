"""Works out what each part of the page says. The templates only lay it out."""
