package app

import "runtime"

// PadHeap makes the garbage collector run less often, until release is called.
//
// Go collects whenever the heap has doubled. A node's heap is small, so in a rush that is dozens of times a second, and
// takes an eighth of the node's time. The padding counts as heap, but is never touched and so takes no memory. A busy
// node then keeps up to that much more garbage. A higher GOGC would instead multiply the memory of a large import.
func PadHeap() (release func()) {
	padding := make([]byte, 32<<20)
	return func() { runtime.KeepAlive(padding) }
}
