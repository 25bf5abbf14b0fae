"""The second stage, which picks among the candidates."""
