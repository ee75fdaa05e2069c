package runner

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/gradus/gradus/results"
)

// A Shard is share Index, from 1, of Count. The zero value is the whole.
type Shard struct{ Index, Count int }

// MaxShards is the most shards that a plan may be dealt into.
const MaxShards = 100_000

// Set parses "I/N".
func (s *Shard) Set(text string) error {
	first, second, _ := strings.Cut(text, "/")
	index, err1 := strconv.Atoi(first)
	count, err2 := strconv.Atoi(second)
	if err1 != nil || err2 != nil || index < 1 || index > count || count > MaxShards {
		return fmt.Errorf("a shard is I/N, such as 2/8, with I from 1 to N and N at most %d", MaxShards)
	}
	*s = Shard{index, count}
	return nil
}

func (s Shard) String() string {
	if s.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

// Type names the value of a flag.
func (Shard) Type() string { return "I/N" }

// ID identifies the runs of the whole plan, wherever it is run.
func (p *Plan) ID() string { return p.whole.Plan }

// sharding places the plan among its shards. It is nil for a whole plan.
func (p *Plan) sharding() *results.Sharding {
	if p.options.Shard.Count == 0 {
		return nil
	}
	sharding := p.whole
	sharding.Index, sharding.Count = p.options.Shard.Index, p.options.Shard.Count
	return &sharding
}

// describeTask writes what must be equal for two shards to be of one plan. The
// place of the files and the tables play no part.
func describeTask(w io.Writer, s share) {
	text := fmt.Appendf(nil, "%d %d %q %q", s.position, s.fold, s.Label, s.Axes)
	for _, r := range s.recipes {
		text = append(text, r.key()...)
	}
	if best := s.Optimum; best != nil && best.Config != nil {
		text = append(text, best.Config.Identity()...)
	}
	_, _ = w.Write(text) // a hash does not fail
}

// A dealer deals work to the shards like cards, in the order of the plan, and
// keeps what falls to its own. Each round starts one shard further on, so that
// no shard gets the same solver every time.
type dealer struct {
	shard               Shard
	runs, wholes, onces int // dealt so far
	seen                map[string]bool
}

func newDealer(shard Shard) *dealer {
	if shard.Count == 0 {
		shard = Shard{1, 1}
	}
	return &dealer{shard: shard, seen: map[string]bool{}}
}

func (s Shard) gets(card int) bool { return (card+card/s.Count)%s.Count == s.Index-1 }

// A hand says which of a task's seeds fall to the shard.
type hand struct {
	count int
	shard Shard
	first int // the card of the first seed
}

// has reports whether the hand holds the seed with that index.
func (h hand) has(index int) bool { return h.count > 0 && h.shard.gets(h.first+index) }

// dealRuns deals the seeds of a task one by one.
func (d *dealer) dealRuns(seeds int) hand {
	h := hand{shard: d.shard, first: d.runs}
	d.runs += seeds
	for card := h.first; card < d.runs; card++ {
		if d.shard.gets(card) {
			h.count++
		}
	}
	return h
}

// dealWhole deals all the seeds of a task to one shard. These go round from the
// last shard, which the single runs reach last.
func (d *dealer) dealWhole(seeds int) hand {
	d.wholes++
	if mirrored := (Shard{d.shard.Count + 1 - d.shard.Index, d.shard.Count}); !mirrored.gets(d.wholes - 1) {
		return hand{}
	}
	return hand{count: seeds, shard: Shard{1, 1}}
}

// dealOnce deals the work of that name the first time that it comes up, and
// reports whether it fell to the shard.
func (d *dealer) dealOnce(name string) bool {
	if d.seen[name] {
		return false
	}
	d.seen[name] = true
	d.onces++
	return d.shard.gets(d.onces - 1)
}
