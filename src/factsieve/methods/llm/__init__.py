"""A language model as a judge: its opinions, the quotes behind them, and direct prompting."""
