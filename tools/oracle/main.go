// The oracle answers for Nomad and Consul releases that the tests cannot run, from the structs of their Go clients.
//
//	oracle sample TYPE   prints the JSON of a TYPE in which every field is set
//	oracle recode TYPE   decodes standard input as a TYPE and prints it again, as a server would store it
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"reflect"
	"strings"
	"time"

	consul "github.com/hashicorp/consul/api"
)

func main() {
	if len(os.Args) != 3 {
		fail(fmt.Errorf("usage: oracle sample|recode TYPE"))
	}
	command, name := os.Args[1], os.Args[2]
	object, err := makeObject(name)
	fail(err)
	if command == "sample" {
		fill(reflect.ValueOf(object).Elem(), map[reflect.Type]bool{})
	} else {
		object, err = decode(object)
		fail(err)
	}
	fail(json.NewEncoder(os.Stdout).Encode(object))
}

// makeObject takes a name such as "nomad.Job", or "config/" and the kind of a config entry.
func makeObject(name string) (any, error) {
	if kind, ok := strings.CutPrefix(name, "config/"); ok {
		return consul.MakeConfigEntry(kind, "")
	}
	if object, ok := types[name]; ok {
		return object, nil
	}
	return nil, fmt.Errorf("%s is not in types.go", name)
}

func decode(object any) (any, error) {
	text, err := io.ReadAll(os.Stdin)
	if err != nil {
		return nil, err
	}
	if _, ok := object.(consul.ConfigEntry); ok {
		return consul.DecodeConfigEntryFromJSON(text)
	}
	return object, json.Unmarshal(text, object)
}

// fill sets every field. A type that contains itself is left empty the second time.
func fill(value reflect.Value, enclosing map[reflect.Type]bool) {
	kind := value.Type()
	switch {
	case !value.CanSet():
	case kind == reflect.TypeFor[time.Time]():
		value.Set(reflect.ValueOf(time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)))
	case kind == reflect.TypeFor[net.IP]():
		value.Set(reflect.ValueOf(net.IPv4(192, 0, 2, 1)))
	case strings.HasSuffix(kind.Name(), "Duration"):
		value.SetInt(int64(90 * time.Second))
	case value.CanInt():
		value.SetInt(7)
	case value.CanUint():
		value.SetUint(7)
	case value.CanFloat():
		value.SetFloat(7)
	case kind.Kind() == reflect.Bool:
		value.SetBool(true)
	case kind.Kind() == reflect.String:
		value.SetString("text")
	case kind.Kind() == reflect.Interface:
		value.Set(reflect.ValueOf("text"))
	case kind.Kind() == reflect.Struct:
		enclosing[kind] = true
		for index := range value.NumField() {
			fill(value.Field(index), enclosing)
		}
		delete(enclosing, kind)
	case enclosing[kind.Elem()]:
	case kind.Kind() == reflect.Pointer:
		value.Set(filled(kind.Elem(), enclosing).Addr())
	case kind.Kind() == reflect.Slice:
		value.Set(reflect.Append(value, filled(kind.Elem(), enclosing)))
	case kind.Kind() == reflect.Map:
		value.Set(reflect.MakeMap(kind))
		value.SetMapIndex(filled(kind.Key(), enclosing), filled(kind.Elem(), enclosing))
	}
}

func filled(kind reflect.Type, enclosing map[reflect.Type]bool) reflect.Value {
	value := reflect.New(kind).Elem()
	fill(value, enclosing)
	return value
}

func fail(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
