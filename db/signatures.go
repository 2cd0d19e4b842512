package db

import "github.com/countersign/countersign/domain"

// A request's earlier signatures are one list. The table has the first in columns of its own, since a
// constraint checks it: two signatures are by two people, and neither is the one whom the call is for.

// earlierSignatures reads the list.
func earlierSignatures(r *domain.Request) column {
	const asOneList = `CASE first_by WHEN '' THEN NULL ELSE '[' || concat_ws(',',
		json_build_object('by', first_by, 'for', first_for, 'via', first_via, 'proof', first_proof::json,
			'at', to_char(first_at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"')),
		nullif(btrim(further_signatures, '[]'), '')) || ']' END`
	return column{asOneList, signatureList{&r.Earlier}}
}

type signatureList struct{ signatures *[]domain.Decision }

func (l signatureList) Scan(stored any) error {
	err := recordOf(l.signatures).Scan(stored)
	for i, signature := range *l.signatures {
		if string(signature.Proof) == "null" {
			(*l.signatures)[i].Proof = nil
		}
	}
	return err
}

// signatureColumns write the list.
func signatureColumns(r domain.Request) columns {
	first := r.FirstOfSeveral()
	further := r.Earlier[min(1, len(r.Earlier)):]
	var furtherBy []domain.Email
	for _, signature := range further {
		furtherBy = append(furtherBy, signature.By)
	}
	return columns{
		{"two_signatures", r.Demands.Signatures() > 1},
		{"first_by", first.By},
		{"first_for", first.For},
		{"first_via", first.Via},
		{"first_at", optionalTime{&first.At}},
		{"first_proof", rawJSON{&first.Proof}},
		{"further_signatures", encoded[domain.Decision]{&further}},
		{"further_by", arrayOf(&furtherBy)},
	}
}
