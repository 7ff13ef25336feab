package config

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxValues bounds a document after its aliases are expanded.
const maxValues = 1 << 20

// version12 finds the directive %YAML 1.2 before a document. The parser refuses any version but 1.1,
// though the two differ only in what scalars mean, which is not left to it.
var version12 = regexp.MustCompile(`\A((?:[ \t]*(?:#.*|%TAG.*)?\r?\n)*%YAML[ \t]+1\.)2\b`)

// parseYAML reads from the parser's nodes, since they alone keep lines and spellings.
func parseYAML(origin Origin, text []byte) (Value, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(version12.ReplaceAll(text, []byte("${1}1"))))
	var first, second yaml.Node
	if err := decoder.Decode(&first); errors.Is(err, io.EOF) {
		return Value{}, nil
	} else if err != nil {
		return Value{}, yamlError(origin, text, err)
	}
	if err := decoder.Decode(&second); err == nil && second.Content[0].ShortTag() != "!!null" {
		origin.Line = second.Line
		return Value{}, origin.Errorf("a second YAML document starts here; a config file holds one")
	} else if err != nil && !errors.Is(err, io.EOF) {
		return Value{}, yamlError(origin, text, err)
	}
	return (&nodeReader{origin: origin}).value("", first.Content[0])
}

// yamlError moves the parser's line into the origin, and names tabs, for which its words are obscure.
func yamlError(origin Origin, text []byte, err error) error {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	if match := regexp.MustCompile(`^line (\d+): `).FindStringSubmatch(message); match != nil {
		origin.Line, _ = strconv.Atoi(match[1])
		message = message[len(match[0]):]
	}
	if tab := regexp.MustCompile(`(?m)^ *\t[ \t]*[^\s#]`).FindIndex(text); tab != nil {
		origin.Line = 1 + bytes.Count(text[:tab[0]], []byte("\n"))
		message = "this line is indented with a tab; YAML needs spaces"
	}
	return origin.Errorf("%s", message)
}

// parseInline reads the value of a flag or variable. Only a list, a table or a quoted text goes to
// the YAML parser, so that the marks in a formula or a path mean nothing.
func parseInline(key, text string, origin Origin) (Value, error) {
	text = strings.TrimSpace(text)
	node := &yaml.Node{Kind: yaml.ScalarNode, Value: text}
	if text != "" && strings.ContainsAny(text[:1], `[{"'`) {
		var document yaml.Node
		if err := yaml.Unmarshal([]byte(text), &document); err != nil {
			return Value{}, origin.Errorf("%s: %s is not a valid YAML value", key, text)
		}
		node = document.Content[0]
	}
	return (&nodeReader{origin: origin}).value(key, node)
}

type nodeReader struct {
	origin Origin
	open   map[*yaml.Node]bool // the anchors being expanded
	count  int
}

func (r *nodeReader) at(node *yaml.Node) Origin {
	origin := r.origin
	origin.Line = node.Line
	return origin
}

func (r *nodeReader) value(key string, node *yaml.Node) (Value, error) {
	v := Value{Key: key, Origin: r.at(node)}
	if r.count++; r.count > maxValues {
		return v, v.Origin.Errorf("more than %d values", maxValues)
	}
	switch {
	case node.Kind == yaml.AliasNode:
		return r.alias(key, node)
	case node.Kind == yaml.MappingNode:
		return r.table(v, node)
	case node.Kind == yaml.SequenceNode:
		v.Shape = List
		for _, child := range node.Content {
			item, err := r.value(key, child)
			if err != nil {
				return v, err
			}
			v.Items = append(v.Items, item)
		}
	case node.ShortTag() != "!!null":
		v.Shape, v.Text = Scalar, node.Value
	}
	return v, nil
}

func (r *nodeReader) alias(key string, node *yaml.Node) (Value, error) {
	if r.open[node.Alias] {
		return Value{}, r.at(node).Errorf("the anchor %s contains itself", node.Value)
	}
	if r.open == nil {
		r.open = map[*yaml.Node]bool{}
	}
	r.open[node.Alias] = true
	defer delete(r.open, node.Alias)
	return r.value(key, node.Alias)
}

func (r *nodeReader) table(v Value, node *yaml.Node) (Value, error) {
	v.Shape = Table
	seen := map[string]bool{}
	for i := 0; i < len(node.Content); i += 2 {
		name := node.Content[i]
		key := joinKey(v.Key, name.Value)
		if name.ShortTag() == "!!merge" {
			return v, r.at(name).Errorf("YAML's << is not supported; share settings with include")
		}
		if seen[key] {
			return v, r.at(name).Errorf("%s is set twice", key)
		}
		seen[key] = true
		item, err := r.value(key, node.Content[i+1])
		if err != nil {
			return v, err
		}
		item.Origin = r.at(name)
		v.Items = append(v.Items, item)
	}
	return v, nil
}

// node gives the YAML form of a value. Lists of scalars go on one line.
func (v Value) node() *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Value: v.Text}
	switch v.Shape {
	case Scalar:
		if node.ShortTag() == "!!null" {
			node.Style = yaml.DoubleQuotedStyle
		}
	case List:
		node.Kind, node.Style = yaml.SequenceNode, yaml.FlowStyle
		for _, item := range v.Items {
			node.Content = append(node.Content, item.node())
		}
	case Table:
		node.Kind = yaml.MappingNode
		for _, item := range v.Items {
			name := &yaml.Node{Kind: yaml.ScalarNode, Value: v.nameOf(item)}
			node.Content = append(node.Content, name, item.node())
		}
	}
	return node
}
