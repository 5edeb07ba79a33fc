"""The forecast and its backtest, on arrays."""
