"""Pretrained networks: fetching, quantising and running them."""
