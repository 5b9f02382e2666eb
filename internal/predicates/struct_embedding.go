package predicates

import (
	"reflect"
	"sync"
)

var embeddings sync.Map // from a struct to the result of selfEmbedding

// selfEmbedding returns a struct within reach of env that embeds itself, or nil. In one, expr's search
// for a field overflows the stack.
func selfEmbedding(env reflect.Type) reflect.Type {
	if known, ok := embeddings.Load(env); ok {
		t, _ := known.(reflect.Type)
		return t
	}
	var found reflect.Type
	open, queue := map[reflect.Type]bool{}, []reflect.Type{env} // open is false for a type that is done
	var visit func(t reflect.Type)
	visit = func(t reflect.Type) {
		if inside, seen := open[t]; seen {
			if inside {
				found = t
			}
			return
		}
		open[t] = true
		switch t.Kind() {
		case reflect.Pointer, reflect.Array, reflect.Slice, reflect.Map:
			queue = append(queue, t.Elem())
		case reflect.Struct:
			for f := range t.Fields() {
				switch {
				case f.Anonymous && f.Type.Kind() == reflect.Pointer:
					visit(f.Type.Elem())
				case f.Anonymous:
					visit(f.Type)
				case f.IsExported():
					queue = append(queue, f.Type)
				}
			}
		}
		open[t] = false
	}
	for i := 0; i < len(queue); i++ {
		visit(queue[i])
	}
	embeddings.Store(env, found)
	return found
}
