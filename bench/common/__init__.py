"""What every layer uses: errors, content keys, seeds, threads, compiled loops and plug-ins."""
