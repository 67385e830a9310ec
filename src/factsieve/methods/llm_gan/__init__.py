"""LLM-GAN: a written detection strategy, learned from forgeries and from mistakes."""
