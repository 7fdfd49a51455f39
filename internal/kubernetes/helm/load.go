package helm

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/ignore"
)

// loadChart gathers the files itself and has Helm make a chart of them. Helm's
// own walk follows a loop of links, and bounds each archive but not their sum.
func loadChart(location string) (*chart.Chart, error) {
	info, err := os.Stat(location)
	if err != nil {
		return nil, errChartFiles
	}
	var files chartFiles
	if info.IsDir() {
		err = files.addRoot(location, info)
	} else {
		err = files.addPackage(location)
	}
	if err != nil {
		return nil, err
	}
	loaded, err := loader.LoadFiles(files.list)
	if err != nil {
		return nil, errNotChart
	}
	if countCharts(loaded) > MaxSubcharts {
		return nil, errChartSize
	}
	return loaded, nil
}

// countCharts counts the copies that aliases will make, without making them.
func countCharts(c *chart.Chart) int {
	total := 1
	for _, sub := range c.Dependencies() {
		copies := 0
		for _, dependency := range c.Metadata.Dependencies {
			if dependency.Name == sub.Name() {
				copies++
			}
		}
		total = min(total+max(copies, 1)*countCharts(sub), MaxSubcharts+1)
	}
	return total
}

type chartFiles struct {
	list           []*loader.BufferedFile
	rules          *ignore.Rules
	bytes, entries int64
}

func (f *chartFiles) count(size int64) error {
	f.bytes += size
	f.entries++
	if f.bytes > MaxChartBytes || f.entries > MaxChartFiles {
		return errChartSize
	}
	return nil
}

// read looks before it opens, since opening a FIFO blocks.
func (f *chartFiles) read(location string) ([]byte, error) {
	info, err := os.Stat(location)
	if err != nil || !info.Mode().IsRegular() {
		return nil, errChartFiles
	}
	if err := f.count(info.Size()); err != nil {
		return nil, err
	}
	data, err := os.ReadFile(location)
	if err != nil {
		return nil, errChartFiles
	}
	return bytes.TrimPrefix(data, []byte("\ufeff")), nil
}

func (f *chartFiles) addPackage(location string) error {
	data, err := f.read(location)
	if err != nil {
		return err
	}
	return f.addArchive("", data, 0)
}

func (f *chartFiles) addRoot(location string, info fs.FileInfo) error {
	if _, err := os.Stat(filepath.Join(location, "Chart.yaml")); err != nil {
		return errNoFolder
	}
	f.rules = ignore.Empty()
	if data, err := f.read(filepath.Join(location, ignore.HelmIgnore)); err == nil {
		if f.rules, err = ignore.Parse(bytes.NewReader(data)); err != nil {
			return errNotChart
		}
	}
	f.rules.AddDefaults()
	return f.addFolder(location, "", []fs.FileInfo{info})
}

// addFolder follows symbolic links. The trail holds the folder and those that led to it.
func (f *chartFiles) addFolder(location, prefix string, trail []fs.FileInfo) error {
	entries, err := os.ReadDir(location)
	if err != nil {
		return errChartFiles
	}
	if err := f.count(0); err != nil {
		return err
	}
	for _, entry := range entries {
		if err := f.addEntry(filepath.Join(location, entry.Name()), prefix+entry.Name(), trail); err != nil {
			return err
		}
	}
	return nil
}

func (f *chartFiles) addEntry(location, name string, trail []fs.FileInfo) error {
	info, err := os.Stat(location)
	switch {
	case err != nil:
		return errChartFiles
	case f.rules.Ignore(name, info):
		return f.count(0)
	case slices.ContainsFunc(trail, func(above fs.FileInfo) bool { return os.SameFile(above, info) }):
		return errLinkLoop
	case info.IsDir():
		return f.addFolder(location, name+"/", append(trail, info))
	}
	data, err := f.read(location)
	if err != nil {
		return err
	}
	return f.add(name, data, 0)
}

// add unpacks a packed subchart into a folder, so that it counts towards the limits.
func (f *chartFiles) add(name string, data []byte, depth int) error {
	folder, base := path.Split(name)
	if path.Ext(base) == ".tgz" && isSubchartFolder(folder) && strings.IndexAny(base, "_.") != 0 {
		return f.addArchive(name+".unpacked/", data, depth+1)
	}
	f.list = append(f.list, &loader.BufferedFile{Name: name, Data: data})
	return nil
}

// isSubchartFolder matches charts/, charts/NAME/charts/ and so on.
func isSubchartFolder(folder string) bool {
	rest, ok := strings.CutPrefix(folder, "charts/")
	_, below, _ := strings.Cut(rest, "/")
	return ok && (rest == "" || isSubchartFolder(below))
}

func (f *chartFiles) addArchive(prefix string, data []byte, depth int) error {
	if depth > MaxNesting {
		return errChartSize
	}
	if err := f.countArchive(data); err != nil {
		return err
	}
	files, err := loader.LoadArchiveFiles(bytes.NewReader(data))
	if err != nil {
		return errNotChart
	}
	for _, file := range files {
		if err := f.add(prefix+file.Name, file.Data, depth); err != nil {
			return err
		}
	}
	return nil
}

// countArchive goes by the headers, and holds none of the content.
func (f *chartFiles) countArchive(data []byte) error {
	unzipped, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return errNotChart
	}
	for archive := tar.NewReader(unzipped); ; {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return errNotChart
		case header.Size > loader.MaxDecompressedFileSize:
			return errChartSize
		}
		if err := f.count(header.Size); err != nil {
			return err
		}
	}
}
