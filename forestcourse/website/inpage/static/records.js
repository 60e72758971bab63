// The keys under which things are stored. Readers' browsers hold these: never change one.

export const codeKey = (place, cell = "") => `code/${place}/${cell}`; // {source, starter}
export const scoreKey = (assignment, task) => `score/${assignment}/${task}`; // points
export const readKey = (lesson) => `read/${lesson}`; // true or false
export const quizKey = (quiz) => `quiz/${quiz}`; // {rightFirstTime, solved}
