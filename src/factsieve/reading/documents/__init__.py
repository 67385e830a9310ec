"""Files that hold one item each: pages, PDFs, Word files, Markdown and screenshots."""
