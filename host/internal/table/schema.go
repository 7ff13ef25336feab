package table

import (
	"slices"
	"strconv"
	"strings"

	"github.com/admmhost/admmhost/internal/fault"
)

// The values of Schema.Format.
const (
	formatCSV    = "csv"
	formatLIBSVM = "libsvm"
	formatIDX    = "idx"
	formatNPY    = "npy"
	formatNPZ    = "npz"
	formatMTX    = "matrixmarket"
	formatMemory = "memory"
)

// Schema is what a saved model keeps of its training data, so that other files are read alike.
type Schema struct {
	Format   string `json:"format"`
	Features int    `json:"features"`
	// Names are the features' names, or nil where the file gave none. See FeatureNames.
	Names []string `json:"names,omitempty"`
	// Categorical lists in order the columns that give a feature for each level.
	Categorical []Categorical `json:"categorical,omitempty"`
	// Missing is data.missing, unless that was to refuse. Means then has what fills each feature's gaps, or is nil.
	Missing string    `json:"missing,omitempty"`
	Means   []float64 `json:"means,omitempty"`
	// IndexBase is the number of the file's first column: 0 in some LIBSVM files, otherwise 1.
	IndexBase int `json:"index_base"`
	// Others are the file's columns that are not features.
	Others []Column `json:"other_columns,omitempty"`
	// Targets name where the targets came from, for a summary: columns, or a file.
	Targets []string `json:"targets,omitempty"`
	// Matrix is set where the whole file is the signal.
	Matrix *Matrix `json:"matrix,omitempty"`
	// Normalized says that the rows have unit length.
	Normalized bool `json:"normalized"`
	// Encoding is set in the Schema that Table.Encode returns.
	Encoding Encoding `json:"encoding,omitzero"`
}

// Column is a column that is not a feature.
type Column struct {
	Name string `json:"name,omitempty"`
	// Number counts from Schema.IndexBase. It is -1 for what lies beside the matrix, such as qid.
	Number int  `json:"number"`
	Role   Role `json:"role"`
	// Log says that an offset is the logarithm of the column.
	Log bool `json:"log,omitempty"`
}

const besideMatrix = -1

// Role says what a column is used for.
type Role string

// The roles of the columns that are not features.
const (
	RoleTarget  Role = "target"
	RoleWeights Role = "weights"
	RoleTask    Role = "task"
	RoleOffset  Role = "offset"
	RoleSplit   Role = "split"
	RoleIgnore  Role = "ignore"
)

// key is the setting that gives a column the role.
func (r Role) key() string {
	if r == RoleSplit {
		return "cv.column"
	}
	return "data." + string(r)
}

// isNumeric says that the role's cells cannot be labels.
func (r Role) isNumeric() bool { return r == RoleWeights || r == RoleOffset }

// Encoding says how raw targets become a loss's targets.
type Encoding struct {
	// Classes are the labels that a model predicts, spelt as in the data, or nil for numbers.
	// With OneHot there is one an output; without, they are the negative and the positive class.
	Classes []string `json:"classes,omitempty"`
	OneHot  bool     `json:"one_hot,omitempty"`
	// Signed says that a row is -1, not 0, in the outputs of the classes that it is not in.
	Signed bool `json:"signed,omitempty"`
	// Positive lists the labels of Classes[1] where the user chose them, and Negative those of
	// Classes[0] that the training data had.
	Positive []string `json:"positive,omitempty"`
	Negative []string `json:"negative,omitempty"`
	// Survival is set for a time and an event, which make one output.
	Survival *Survival `json:"survival,omitempty"`
	// Tasks are the task ids, one an output, or nil when every row has every output.
	Tasks []string `json:"tasks,omitempty"`
}

// FeatureNames returns a name for every feature: its own, or its column's number in the file.
func (s Schema) FeatureNames() []string {
	if s.Names != nil {
		return s.Names
	}
	if s.Categorical != nil {
		return s.expand(s.source().FeatureNames(), levelName)
	}
	// They share one string, since millions of small ones would slow every garbage collection.
	var text strings.Builder
	var digits [20]byte
	names, numberOf := make([]string, s.Features), s.featureNumberer()
	text.Grow(s.Features * len(strconv.Itoa(numberOf(s.Features))))
	for j := range names {
		start := text.Len()
		text.Write(strconv.AppendInt(digits[:0], int64(numberOf(j)), 10))
		names[j] = text.String()[start:]
	}
	return names
}

// HasOffset reports whether each row brings a number to add to its margins.
func (s Schema) HasOffset() bool { return len(withRole(s.Others, RoleOffset)) > 0 }

// FeatureNamer gives a function that returns one of the FeatureNames, without making them all.
func (s Schema) FeatureNamer() func(feature int) string {
	if s.Names != nil || s.Categorical != nil {
		names := s.FeatureNames()
		return func(feature int) string { return names[feature] }
	}
	numberOf := s.featureNumberer()
	return func(feature int) string { return strconv.Itoa(numberOf(feature)) }
}

func (s Schema) featureNumberer() func(feature int) int {
	before := takenNumbers(s.Others) // becomes the count of the features before each other column
	for k := range before {
		before[k] -= s.IndexBase + k
	}
	return func(feature int) int {
		others, _ := slices.BinarySearch(before, feature+1)
		return s.IndexBase + feature + others
	}
}

// Outputs is the number of columns of the weights, once the Encoding is set.
func (s Schema) Outputs() int {
	switch {
	case s.Encoding.Tasks != nil:
		return len(s.Encoding.Tasks)
	case s.Encoding.Survival != nil:
		return 1
	case s.Encoding.OneHot:
		return len(s.Encoding.Classes)
	}
	return len(s.Targets)
}

// OutputNames returns a name for every output: its task, its class or its target.
func (s Schema) OutputNames() []string {
	switch {
	case s.Encoding.Tasks != nil:
		return s.Encoding.Tasks
	case s.Encoding.Survival != nil:
		return s.Targets[:1]
	case s.Encoding.OneHot:
		return s.Encoding.Classes
	}
	return s.Targets
}

// Validate reports a Schema that contradicts itself, as one from a damaged model may.
func (s Schema) Validate() error {
	e := s.Encoding
	numbers := takenNumbers(s.Others)
	switch {
	case s.Features < 0 || s.Features > MaxFeatures || s.Names != nil && len(s.Names) != s.Features:
		return fault.Input("the saved description of the data has %d features and %d names", s.Features, len(s.Names))
	case !s.hasSoundLevels():
		return fault.Input("the saved description of the data has levels or means that do not fit its features")
	case s.IndexBase != 0 && s.IndexBase != 1:
		return fault.Input("the saved description of the data counts columns from %d", s.IndexBase)
	case len(numbers) > 0 && (numbers[0] < s.IndexBase || numbers[len(numbers)-1] >= s.IndexBase+s.source().Features+len(numbers)),
		len(slices.Compact(slices.Clone(numbers))) != len(numbers):
		return fault.Input("the saved description of the data misnumbers its columns")
	case e.OneHot && (len(e.Classes) < 2 || len(s.Targets) != 1), e.Survival != nil && (len(s.Targets) != 2 || e.Classes != nil || e.Tasks != nil),
		(e.Positive != nil || !e.OneHot && e.Classes != nil) && len(e.Classes) != 2:
		return fault.Input("the saved description of the data has %d classes and %d targets", len(e.Classes), len(s.Targets))
	}
	return nil
}

// takenNumbers returns the sorted numbers of the columns that lie within the matrix.
func takenNumbers(others []Column) []int {
	var numbers []int
	for _, c := range others {
		if c.Number != besideMatrix {
			numbers = append(numbers, c.Number)
		}
	}
	slices.Sort(numbers)
	return numbers
}

func withRole(columns []Column, role Role) []Column {
	return slices.DeleteFunc(slices.Clone(columns), func(c Column) bool { return c.Role != role })
}
