add_layer(output analysis document)
