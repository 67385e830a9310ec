"""Language, sentences, words and claims."""
