// The repulsion between distant nodes of a drawing.
