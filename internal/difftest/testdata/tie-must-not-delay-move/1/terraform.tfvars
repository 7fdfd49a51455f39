v3 = false
