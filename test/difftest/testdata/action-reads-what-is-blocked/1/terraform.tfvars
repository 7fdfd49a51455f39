v1 = false
v2 = { b = "a", c = "d" }
