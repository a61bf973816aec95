// Command templates says what Go makes of templates and of HCL, for the tests of Steppe's own interpreter.
// It reads a JSON list of cases from standard input, and writes a JSON list of results.
package main

import (
	"encoding/json"
	"log"
	"os"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

// A case is a template with its data, or else an HCL expression with a type.
type testCase struct {
	Template   string
	Data       any
	Expression string
	Type       string
}

// The output is in base64, since a template can write bytes that are not UTF-8.
type result struct {
	Output []byte `json:"output"`
	Error  string `json:"error,omitempty"`
}

func main() {
	var cases []testCase
	if err := json.NewDecoder(os.Stdin).Decode(&cases); err != nil {
		log.Fatal(err)
	}
	results := make([]result, len(cases))
	for i, c := range cases {
		run := render
		if c.Expression != "" {
			run = evaluate
		}
		output, err := run(c)
		results[i].Output = output
		if err != nil {
			results[i].Error = err.Error()
		}
	}
	if err := json.NewEncoder(os.Stdout).Encode(results); err != nil {
		log.Fatal(err)
	}
}

var sprigFunctions = sprig.TxtFuncMap()

func render(c testCase) ([]byte, error) {
	parsed, err := template.New("case").Delims("[[", "]]").Option("missingkey=zero").Funcs(sprigFunctions).Parse(c.Template)
	if err != nil {
		return nil, err
	}
	var output strings.Builder
	err = parsed.Execute(&output, withInts(c.Data))
	return []byte(output.String()), err
}

// withInts makes each whole number an int, as it is in a pack's variables.
func withInts(data any) any {
	switch value := data.(type) {
	case float64:
		if value == float64(int(value)) {
			return int(value)
		}
	case []any:
		for i, item := range value {
			value[i] = withInts(item)
		}
	case map[string]any:
		for key, item := range value {
			value[key] = withInts(item)
		}
	}
	return data
}

func evaluate(c testCase) ([]byte, error) {
	file, problems := hclsyntax.ParseConfig([]byte("type = "+c.Type+"\nvalue = "+c.Expression+"\n"), "case", hcl.InitialPos)
	if problems.HasErrors() {
		return nil, problems
	}
	attributes, _ := file.Body.JustAttributes()
	wanted, defaults, problems := typeexpr.TypeConstraintWithDefaults(attributes["type"].Expr)
	value, more := attributes["value"].Expr.Value(&hcl.EvalContext{Functions: hclFunctions})
	if problems = problems.Extend(more); problems.HasErrors() {
		return nil, problems
	}
	if defaults != nil && !value.IsNull() {
		value = defaults.Apply(value)
	}
	value, err := convert.Convert(value, wanted)
	if err != nil {
		return nil, err
	}
	return ctyjson.SimpleJSONValue{Value: value}.MarshalJSON()
}

var hclFunctions = map[string]function.Function{
	"abs": stdlib.AbsoluteFunc, "and": stdlib.AndFunc, "ceil": stdlib.CeilFunc,
	"chomp": stdlib.ChompFunc, "chunklist": stdlib.ChunklistFunc, "coalesce": stdlib.CoalesceFunc,
	"coalescelist": stdlib.CoalesceListFunc, "compact": stdlib.CompactFunc, "concat": stdlib.ConcatFunc,
	"contains": stdlib.ContainsFunc, "distinct": stdlib.DistinctFunc, "element": stdlib.ElementFunc,
	"flatten": stdlib.FlattenFunc, "floor": stdlib.FloorFunc, "format": stdlib.FormatFunc,
	"formatlist": stdlib.FormatListFunc, "hasindex": stdlib.HasIndexFunc, "indent": stdlib.IndentFunc,
	"index": stdlib.IndexFunc, "int": stdlib.IntFunc, "join": stdlib.JoinFunc,
	"jsondecode": stdlib.JSONDecodeFunc, "jsonencode": stdlib.JSONEncodeFunc, "keys": stdlib.KeysFunc,
	"length": stdlib.LengthFunc, "log": stdlib.LogFunc, "lookup": stdlib.LookupFunc,
	"lower": stdlib.LowerFunc, "max": stdlib.MaxFunc, "merge": stdlib.MergeFunc,
	"min": stdlib.MinFunc, "not": stdlib.NotFunc, "or": stdlib.OrFunc,
	"parseint": stdlib.ParseIntFunc, "pow": stdlib.PowFunc, "range": stdlib.RangeFunc,
	"regex": stdlib.RegexFunc, "regexall": stdlib.RegexAllFunc, "regexreplace": stdlib.RegexReplaceFunc,
	"replace": stdlib.ReplaceFunc, "reverse": stdlib.ReverseListFunc, "setintersection": stdlib.SetIntersectionFunc,
	"setproduct": stdlib.SetProductFunc, "setsubtract": stdlib.SetSubtractFunc, "setunion": stdlib.SetUnionFunc,
	"signum": stdlib.SignumFunc, "slice": stdlib.SliceFunc, "sort": stdlib.SortFunc,
	"split": stdlib.SplitFunc, "strlen": stdlib.StrlenFunc, "substr": stdlib.SubstrFunc,
	"title": stdlib.TitleFunc, "trim": stdlib.TrimFunc, "trimprefix": stdlib.TrimPrefixFunc,
	"trimspace": stdlib.TrimSpaceFunc, "trimsuffix": stdlib.TrimSuffixFunc, "upper": stdlib.UpperFunc,
	"values": stdlib.ValuesFunc, "zipmap": stdlib.ZipmapFunc,
}
