package compat

import (
	"fmt"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"

	"github.com/pintuan/pintuan/internal/testing/testenv"
)

const module = "github.com/pintuan/pintuan"

// goAPI is what a program outside the module can use, as a line for each thing.
// It follows signatures into internal packages, since their members show too.
type goAPI struct {
	lines   map[string]bool
	reached map[*types.TypeName]bool
	public  map[*types.TypeName]bool // by a name or an alias
}

func readGoAPI(t *testing.T) goAPI {
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes}, module+"/...")
	require.NoError(t, err)
	api := goAPI{map[string]bool{}, map[*types.TypeName]bool{}, map[*types.TypeName]bool{}}
	for _, p := range loaded {
		require.Empty(t, p.Errors)
		// Package executors is only the service's own wiring, which no manual offers to a program.
		if p.Name == "main" || strings.Contains(p.PkgPath, "/internal") || p.PkgPath == module+"/executors" {
			continue
		}
		for _, name := range p.Types.Scope().Names() {
			if o := p.Types.Scope().Lookup(name); o.Exported() {
				api.declare(o)
			}
		}
	}
	return api
}

func short(p *types.Package) string {
	return strings.TrimPrefix(strings.Replace(p.Path(), module, "pintuan", 1), "pintuan/")
}

func (a goAPI) add(format string, args ...any) { a.lines[fmt.Sprintf(format, args...)] = true }

func (a goAPI) declare(o types.Object) {
	name := short(o.Pkg()) + "." + o.Name()
	switch o := o.(type) {
	case *types.Const:
		a.add("const %s %s = %s", name, a.spell(o.Type()), o.Val().ExactString())
	case *types.Var:
		a.add("var %s %s", name, a.spell(o.Type()))
	case *types.Func:
		a.add("func %s %s", name, a.spell(o.Type()))
	case *types.TypeName:
		a.add("name %s %s", name, a.spell(o.Type()))
		if named, ok := types.Unalias(o.Type()).(*types.Named); ok {
			a.public[named.Obj()] = true
		}
	}
}

// spell writes a type without its aliases and its parameters' names, and describes those of ours in it.
func (a goAPI) spell(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		if o := t.Obj(); o.Pkg() != nil && strings.HasPrefix(o.Pkg().Path(), module) && !a.reached[o] {
			a.reached[o] = true
			a.describe(t)
		}
		return types.TypeString(t, short)
	case *types.Pointer:
		return "*" + a.spell(t.Elem())
	case *types.Slice:
		return "[]" + a.spell(t.Elem())
	case *types.Map:
		return "map[" + a.spell(t.Key()) + "]" + a.spell(t.Elem())
	case *types.Signature:
		return "func" + a.spell(t.Params()) + map[bool]string{true: "..."}[t.Variadic()] + " " + a.spell(t.Results())
	case *types.Tuple:
		var all []string
		for v := range t.Variables() {
			all = append(all, a.spell(v.Type()))
		}
		return "(" + strings.Join(all, ", ") + ")"
	default:
		return types.TypeString(t, short)
	}
}

func (a goAPI) describe(t *types.Named) {
	name := types.TypeString(t, short)
	switch under := t.Underlying().(type) {
	case *types.Struct:
		for f := range under.Fields() {
			if f.Exported() {
				a.add("field %s.%s%s %s", name, f.Name(), map[bool]string{true: " embedded"}[f.Embedded()], a.spell(f.Type()))
			}
		}
	case *types.Interface: // in one line, since a new method breaks those who implement it
		var methods []string
		for m := range under.Methods() {
			methods = append(methods, m.Name())
		}
		a.add("interface %s %v", name, methods)
	default:
		a.add("type %s %s", name, a.spell(under))
	}
	for _, receiver := range []types.Type{t, types.NewPointer(t)} {
		for m := range types.NewMethodSet(receiver).Methods() {
			if o := m.Obj(); o.Exported() && len(m.Index()) == 1 { // a promoted one follows from its field
				a.add("method %s.%s %s", types.TypeString(receiver, short), o.Name(), a.spell(o.Type()))
			}
		}
	}
}

// documented returns the lines about the names that documented.txt lists.
func (a goAPI) documented(t *testing.T) []string {
	found := map[string]bool{}
	for pattern := range strings.Lines(read(t, "documented.txt")) {
		if pattern = strings.TrimSpace(pattern); pattern == "" || pattern[0] == '#' {
			continue
		}
		about, matched := regexp.MustCompile(`^\w+ \*?(`+pattern+`) `), false
		for line := range a.lines {
			if about.MatchString(line) {
				found[line], matched = true, true
			}
		}
		assert.True(t, matched, "documented.txt lists %s, which matches no exported name", pattern)
	}
	return slices.Sorted(maps.Keys(found))
}

func TestTheGoAPIKeepsWhatEachReleaseDocumentedAndNamesAllItsTypes(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	api := readGoAPI(t)
	documented := api.documented(t)
	if *release != "" {
		dir := filepath.Join("testdata", *release)
		require.NoError(t, os.MkdirAll(dir, 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(dir, "api.txt"), []byte(strings.Join(documented, "\n")+"\n"), 0o644))
		require.NoError(t, os.WriteFile(filepath.Join(dir, "openapi.json"), []byte(read(t, document)), 0o644))
	}
	released, err := filepath.Glob("testdata/*/api.txt")
	require.NoError(t, err)
	require.NotEmpty(t, released)
	for _, path := range released {
		for line := range strings.Lines(read(t, path)) {
			assert.True(t, api.lines[strings.TrimSpace(line)], "%s has what is now gone or changed: %s", path, line)
		}
	}
	for o := range api.reached {
		assert.True(t, api.public[o], "a public signature leads to %s.%s, which has no public name", short(o.Pkg()), o.Name())
	}
}
