// Checks delvelog's keys, checkpoints and proofs with Go's own transparency-log packages.
// It reads a Job as JSON, and prints a Result.
package main

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"log"
	"os"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

type Job struct {
	Private, Public, Origin string
	Leaves                  [][]byte
	Notes                   map[int64]string
	Inclusions              []Proof
	Consistencies           []Proof
}

// At is a leaf's index, or the earlier tree's size.
type Proof struct {
	At, Size int64
	Hashes   []tlog.Hash
}

type Result struct {
	Checked int
	// A key that Go made, and the whole tree's checkpoint signed with it and with the job's key.
	Private, Public, Note string
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	var job Job
	check(json.NewDecoder(os.Stdin).Decode(&job))

	var stored []tlog.Hash
	reader := tlog.HashReaderFunc(func(indexes []int64) (found []tlog.Hash, _ error) {
		for _, index := range indexes {
			found = append(found, stored[index])
		}
		return found, nil
	})
	for index, leaf := range job.Leaves {
		stored = append(stored, must(tlog.StoredHashes(int64(index), leaf, reader))...)
	}
	root := func(size int64) tlog.Hash { return must(tlog.TreeHash(size, reader)) }
	text := func(size int64) string { return fmt.Sprintf("%s\n%d\n%s\n", job.Origin, size, root(size)) }

	result := Result{}
	known := note.VerifierList(must(note.NewVerifier(job.Public)))
	for size, signed := range job.Notes {
		if must(note.Open([]byte(signed), known)).Text != text(size) {
			log.Fatalf("the checkpoint of size %d is of another tree", size)
		}
		result.Checked++
	}
	for _, proof := range job.Inclusions {
		leaf := tlog.RecordHash(job.Leaves[proof.At])
		check(tlog.CheckRecord(proof.Hashes, proof.Size, root(proof.Size), proof.At, leaf))
		result.Checked++
	}
	for _, proof := range job.Consistencies {
		check(tlog.CheckTree(proof.Hashes, proof.Size, root(proof.Size), proof.At, root(proof.At)))
		result.Checked++
	}

	var err error
	result.Private, result.Public, err = note.GenerateKey(rand.Reader, "witness.example.org")
	check(err)
	whole := &note.Note{Text: text(int64(len(job.Leaves)))}
	result.Note = string(must(note.Sign(whole, must(note.NewSigner(result.Private)), must(note.NewSigner(job.Private)))))
	check(json.NewEncoder(os.Stdout).Encode(result))
}
