package datafile_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/runner/datafile"
)

func save(t testing.TB, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "data.csv")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func load(t testing.TB, text string) *experiments.DataFile {
	t.Helper()
	file, err := datafile.Load(save(t, text))
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return file
}

func show(file *experiments.DataFile) string {
	var columns []string
	for _, c := range file.Columns {
		if c.Texts != nil {
			columns = append(columns, fmt.Sprintf("%s%q", c.Name, c.Texts))
		} else {
			columns = append(columns, fmt.Sprint(c.Name, c.Numbers))
		}
	}
	return strings.Join(columns, " ")
}

const clean = "x,y,ill\n2.5,-1,yes\n0.125,1000,no\n3,4,yes\n"

func TestSavedFormsAreTheSameData(t *testing.T) {
	want := load(t, clean)
	if got := show(want); got != `x[2.5 0.125 3] y[-1 1000 4] ill["yes" "no" "yes"]` {
		t.Fatalf("the clean file gives %s", got)
	}
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(with(",", "\t", "\n", "\r\n"))
	for name, text := range map[string]string{
		"BOM and CRLF":          "\ufeff" + with("\n", "\r\n"),
		"CR":                    with("\n", "\r"),
		"UTF-16 with tabs":      utf16,
		"no last line end":      strings.TrimSpace(clean),
		"semicolons":            with(",", ";"),
		"decimal commas":        with(",", ";", ".", ","),
		"tabs, decimal commas":  with(",", "\t", ".", ","),
		"quoted decimal commas": with("2.5", `"2,5"`, "0.125", `"0,125"`),
		"Excel's hint":          "sep=;\n" + with(",", ";"),
		"bars":                  with(",", " | "),
		"aligned":               with(",", "   "),
		"spaces":                with(",", " , ", "\n", " \n"),
		"quotes":                with("yes", ` "yes"`, "x", `"x"`, "2.5", `"2.5"`),
		"other digits":          with("2.5", "+2.50", "1000", "1E3", "-1", "−1"),
		"title":                 "Patients of ward 3\n\n" + clean,
		"padded titles":         "Patients,,\nExported,2024,\n,,\n" + clean,
		"title with commas":     "Patients, ward 3, 2024\n" + clean,
		"empty rows":            with("\n", "\n\n,,\n  \n"),
		"margins":               "," + with("\n", ",\n,"),
		"comments":              "# made by a script\n# " + with("no\n", "no\n# second batch\n"),
		"NumPy":                 "# " + with(",", " "),
		"pandas' index":         ",x,y,ill\n0,2.5,-1,yes\n1,0.125,1000,no\n2,3,4,yes\n",
		"R's row names":         `"",x,y,ill` + "\nann,2.5,-1,yes\nbob,0.125,1000,no\ncy,3,4,yes\n",
	} {
		if got := load(t, text); got.Digest != want.Digest || show(got) != show(want) {
			t.Errorf("%s gives %s", name, show(got))
		}
	}
	for _, changed := range []string{with("2.5", "2.5000000000000004"), with("no", "yes"), with("x,y", "y,x"), clean + "3,4,yes\n"} {
		if load(t, changed).Digest == want.Digest {
			t.Errorf("%q has the digest of other data", changed)
		}
	}
}

func TestNoRowOfDataIsTakenForAHeaderOrTitle(t *testing.T) {
	for text, want := range map[string]string{
		"3,4,-1":                            "[3] [4] [-1]",
		"0,1,yes\n0,0,no\n":                 `[0 0] [1 0] ["yes" "no"]`,
		"A title\n1,2,1\n3,4,0\n":           "[1 3] [2 4] [1 0]",
		"abc,2,1\n3,4,0\n":                  `["abc" "3"] [2 4] [1 0]`,
		",2,1\n3,4,0\n":                     `["" "3"] [2 4] [1 0]`,
		"abc,yes\n1,no\n2,yes\n":            `["abc" "1" "2"] ["yes" "no" "yes"]`,
		"NaN,NaN,cat\n1,2,dog\n":            `["NaN" "1"] ["NaN" "2"] ["cat" "dog"]`,
		"x,y\n1.50,1\n#N/A,0\ninf,1\n":      `x["1.50" "#N/A" "inf"] y[1 0 1]`,
		"x,y\nmm,kg\n1,2\n3,4\n":            `x["mm" "1" "3"] y["kg" "2" "4"]`,
		"x\ty\tz\n1\t\t3\n":                 `x[1] y[""] z[3]`,
		"0,1,label\n5,6,1\n7,8,0\n":         "0[5 7] 1[6 8] label[1 0]",
		"x;y\n1,234;1\n":                    "x[1.234] y[1]",
		",y,z\n0.5,1,1\n0.7,2,0\n":          "[0.5 0.7] y[1 2] z[1 0]",
		"name,x,y\n\"Doe, J\",1,2\nb,3,4\n": `name["Doe, J" "b"] x[1 3] y[2 4]`,
	} {
		if got := show(load(t, text)); got != want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

func TestLinesAreThoseOfTheFile(t *testing.T) {
	if got := load(t, "Title\r\n\r\nx,y\r\n1,2\r\n,\r\n3,4\r\n").Lines; !slices.Equal(got, []int{4, 6}) {
		t.Errorf("lines are %v, want 4 and 6", got)
	}
}

func TestUnclearFilesAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"":                               "no rows",
		"x,y,label\n":                    "no rows",
		"PK\x03\x04\x14\x00":             "save it as CSV",
		"x;y\n1,5;1\n2.5;0\n":            `row 3 has "2.5" but row 2 has "1,5"`,
		"x;y\n1.234;1\n987;0\n":          `row 2: "1.234" is ambiguous`,
		"x\ty\n1,234\t1\n987\t0\n":       `row 2: "1,234" is ambiguous`,
		"x,y\n1,5,1\n2,5,0\n":            "row 1 names 2 columns, but the rows below it have 3",
		clean + "1,2,no,4\n" + clean[8:]: "row 5 has 4 cells",
		clean + "1,2,\n" + clean[8:]:     `row 5, column 3 ("ill") is empty`,
		clean + "1,2,\"no\n" + clean[8:]: "row 5: a quote opens",
		"PAR1\x15 and no more":           "Parquet",
	} {
		if _, err := datafile.Load(save(t, text)); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "data.csv") {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
	if _, err := datafile.Load(t.TempDir()); err == nil || !strings.Contains(err.Error(), "not a file") {
		t.Errorf("a folder gives %v", err)
	}
}

// pandas wrote these: the clean table with an int32 column, a category and an
// index, and a table with a null and an infinity.
func TestParquet(t *testing.T) {
	file, err := datafile.Load("testdata/clean.parquet")
	if err != nil || file.Digest != load(t, clean).Digest || !slices.Equal(file.Lines, []int{1, 2, 3}) {
		t.Errorf("got %+v, %v", file, err)
	}
	if file, err = datafile.Load("testdata/gaps.parquet"); err != nil {
		t.Fatal(err)
	}
	if got, want := show(file), `x["1.5" "" "+Inf"] ill["true" "false" "true"]`; got != want || !math.IsNaN(file.Columns[0].Numbers[2]) {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestDoublesAreExact(t *testing.T) {
	path := save(t, "")
	rapid.Check(t, func(r *rapid.T) {
		values := rapid.SliceOfN(rapid.Float64(), 1, 8).Draw(r, "values")
		notation := rapid.SampledFrom([]byte("efg")).Draw(r, "notation")
		text := "x,label\n"
		for _, x := range values {
			text += strconv.FormatFloat(x, notation, -1, 64) + ",1\n"
		}
		if rapid.Bool().Draw(r, "German") {
			text = strings.NewReplacer(",", ";", ".", ",").Replace(text)
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			r.Fatal(err)
		}
		if file, err := datafile.Load(path); err != nil || !slices.Equal(file.Columns[0].Numbers, values) {
			r.Fatalf("%q gives %+v, %v", text, file, err)
		}
	})
}

func FuzzLoad(f *testing.F) {
	f.Add(clean)
	f.Add("Title\n# ;0;1;2\n\"1,5\";2;3;4\r\n;;\n")
	path := save(f, "")
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		file, err := datafile.Load(path)
		if err != nil {
			return
		}
		for _, c := range file.Columns {
			if len(c.Numbers) != len(file.Lines) || c.Texts != nil && len(c.Texts) != len(file.Lines) ||
				slices.ContainsFunc(c.Numbers, math.IsNaN) != (c.Texts != nil) {
				t.Fatalf("column %+v does not fit %d rows", c, len(file.Lines))
			}
		}
	})
}

func BenchmarkLoad100000By50(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	var text []byte
	for range 100_000 {
		for range 50 {
			text = append(strconv.AppendFloat(text, random.NormFloat64(), 'g', -1, 64), ',')
		}
		text = append(text, "yes\n"...)
	}
	path := save(b, string(text))
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		if _, err := datafile.Load(path); err != nil {
			b.Fatal(err)
		}
	}
}
