package promotion

import (
	"strconv"
	"strings"
	"unicode"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

var likeEscapes = strings.NewReplacer("!", "!!", "%", "!%", "_", "!_")

// matching is the condition of [Filter.Words].
func matching(db *gorm.DB, text string) clause.Expression {
	const mostWords = 10
	title := "title" // SQLite's LIKE ignores the case of A to Z
	if db.Name() == "mysql" {
		title += " COLLATE utf8mb4_general_ci"
	}
	text = strings.ToValidUTF8(text, " ")
	var words []clause.Expression
	for _, word := range strings.SplitN(strings.Join(strings.Fields(text), " "), " ", mostWords) {
		pattern := "%" + likeEscapes.Replace(word) + "%"
		words = append(words, gorm.Expr("(folded_name LIKE ? ESCAPE '!' OR "+title+" LIKE ? ESCAPE '!')", strings.ToLower(pattern), pattern))
	}
	id, _ := strconv.ParseInt(strings.TrimPrefix(text, "#"), 10, 64) // what is no number stands for nothing
	return gorm.Expr("(id = ? OR ? OR ?)", id, clause.And(words...), selling(text))
}

// selling is the condition that a campaign has a SKU, in any mix of cases. It goes by index:
// each mix of the first few letters starts a short range, from the rest in capitals to the rest in small letters.
func selling(sku string) clause.Expression {
	const mostStarts = 32
	starts, rest := []string{""}, ""
	for i, r := range sku {
		if len(starts) == mostStarts {
			rest = sku[i:]
			break
		}
		var longer []string
		for _, start := range starts {
			longer = append(longer, start+string(unicode.ToLower(r)))
			if unicode.ToUpper(r) != unicode.ToLower(r) {
				longer = append(longer, start+string(unicode.ToUpper(r)))
			}
		}
		starts = longer
	}
	ranges := make([]clause.Expression, len(starts))
	for i, start := range starts {
		ranges[i] = gorm.Expr("sku BETWEEN ? AND ?", start+strings.ToUpper(rest), start+strings.ToLower(rest))
	}
	return gorm.Expr("id IN (SELECT promotion_id FROM goods WHERE (?) AND LOWER(CAST(sku AS CHAR)) = LOWER(?))", clause.Or(ranges...), strings.ToValidUTF8(sku, " "))
}
