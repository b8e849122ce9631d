add_layer(explain analysis)
