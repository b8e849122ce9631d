add_layer(analysis quota)
