package barrier

import "tfsplit/splitter"

// duplicateObjects warns where a chart and a resource make the same object, whatever the stages.
var duplicateObjects = rule{up: func(f *facts, out *findings) {
	single := map[identity][]*member{}
	for _, m := range f.members {
		if m.IsConfigured() && m.Node.IsManaged() && len(m.Node.Imports) == 0 && len(m.after.objects) > 0 && m.after.objects[0].Name != "" {
			id := identityOf(m.after.objects[0], "")
			single[id] = append(single[id], m)
		}
	}
	for _, release := range f.releases {
		if len(single) == 0 || !release.installs() {
			continue
		}
		for _, object := range f.chartOf(release).Objects {
			for _, m := range single[identityOf(object, release.after.release.Namespace)] {
				if (isNew(m.Instance) || isNew(release.Instance)) && !f.isElsewhere(m.Instance, release) {
					out.warn(splitter.WarnHarm, locate(m.Instance), "", "%s and the chart of %s make the same %s. Whichever comes second fails, or takes it over. Leave it to one of them.",
						m.Address, release.Address, object.Kind)
				}
			}
		}
	}
}}
