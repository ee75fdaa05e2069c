// Gradus compares the algorithms that train neural networks.
package main

import "github.com/gradus/gradus"

func main() { gradus.Main() }
