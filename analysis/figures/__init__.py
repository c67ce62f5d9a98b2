"""Drawing. Each `draw_` function fills one matplotlib panel."""
